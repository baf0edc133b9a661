package store

import "reflect"

// Local returns the one T that this process keeps beside a database, for a feature's state in memory. It starts as the zero T.
func Local[T any](db *DB) *T {
	value, ok := db.locals.Load(reflect.TypeFor[T]())
	if !ok {
		value, _ = db.locals.LoadOrStore(reflect.TypeFor[T](), new(T))
	}
	return value.(*T)
}

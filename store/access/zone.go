package access

import (
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // Containers often have no zone files.
)

var (
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+){0,2}$`)
	zones    sync.Map
)

// Zone returns the time zone with an IANA name such as Europe/Paris, or nil.
func Zone(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	// LoadLocation also takes Local, and paths to the same file.
	if name == "Local" || !zoneName.MatchString(name) {
		return nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	zones.Store(name, zone)
	return zone
}

// Location returns the actor's time zone, or UTC.
func (a *Actor) Location() *time.Location {
	if zone := Zone(a.Zone); zone != nil {
		return zone
	}
	return time.UTC
}

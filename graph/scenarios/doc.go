// Package scenarios holds the tracker's rules as tests, in real GraphQL on a real database.
package scenarios

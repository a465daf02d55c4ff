// Package sdk holds the tests of the Go, Python and TypeScript clients against a real server.
// sdk/scenarios/README.md describes the scenarios that all three play, and their drivers.
package sdk

// Package chaos holds only tests. They run real replicas on PostgreSQL and Redis, break them, and
// compare what clients were told with what is stored and what subscribers saw.
package chaos

// Package chaos holds one test. It runs three real replicas on PostgreSQL and Redis, breaks them
// under load, and compares what clients were told with what is stored and what subscribers saw.
package chaos

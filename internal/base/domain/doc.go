// Package domain is the vocabulary that the tables, the rules and the API share.
// It holds names and plain values. The rules that use them live with their owners.
package domain

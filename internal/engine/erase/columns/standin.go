package columns

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
)

const (
	standInPrefix = "erased-"
	standInBytes  = 8
)

// StandIn is what erasure leaves of a name that is unique within an order or a factory, and by which
// rows are still found. Such a name is often made from a title. No name, and a stand-in, stay as they are.
func StandIn(within, name string) string {
	if name == "" || IsStandIn(name) {
		return name
	}
	digest := sha256.Sum256([]byte(within + "\n" + name))
	return standInPrefix + hex.EncodeToString(digest[:standInBytes])
}

// IsStandIn reports whether a name has the form of those that [StandIn] makes.
func IsStandIn(name string) bool {
	digits, prefixed := strings.CutPrefix(name, standInPrefix)
	digest, err := hex.DecodeString(digits)
	return prefixed && err == nil && len(digest) == standInBytes
}

// dependencies makes a new list, since the row's snapshot shares the old one.
func dependencies(item *ent.Item) {
	item.DependsOn = slices.Clone(item.DependsOn)
	each(item.DependsOn, func(key *string) { *key = StandIn(item.OrderID, *key) })
}

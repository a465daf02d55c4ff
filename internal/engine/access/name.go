package access

import (
	"context"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// These end the names of those who are not users. No user's name can have a bracket.
const (
	localMark = " (local)"
	tokenMark = " (token)"
)

// nameSigns are what a person's name may have beside letters and digits.
const nameSigns = " .-_@+'"

// Each of these Cyrillic and Greek letters, in one case or the other, passes for the Latin one below it.
const (
	lookalikes = "авсԁеһніјкӏморԛѕтԝху" + "αβεζηικμνορτυχ" + "ı"
	latin      = "abcdehhijklmopqstwxy" + "abezhikmnoptyx" + "i"
)

// nameKey is the same for names that differ only in case, width, spacing, invisible characters or lookalikes.
func nameKey(name string) string {
	others := []rune(lookalikes)
	return strings.Map(func(r rune) rune {
		if i := slices.Index(others, r); i >= 0 {
			return rune(latin[i])
		}
		if unicode.IsSpace(r) || isInvisible(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name))))
}

func isInvisible(r rune) bool {
	const blankBraille = '\u2800'
	return r == blankBraille || unicode.In(r, unicode.C, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func checkUserName(name string) error {
	isWord := func(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !isInvisible(r) }
	switch {
	case len(name) > maxNameLength || !strings.ContainsFunc(name, isWord):
		return fault.New(fault.InvalidInput, "give the person a name of 1 to %d bytes, with a letter or a digit in it", maxNameLength)
	case strings.ContainsFunc(name, func(r rune) bool { return !isWord(r) && !strings.ContainsRune(nameSigns, r) }),
		name != strings.Join(strings.Fields(name), " "):
		return fault.New(fault.InvalidInput, "%+q is not a valid name: use letters, digits, single spaces between words, and any of %s", name, strings.TrimSpace(nameSigns))
	case isReserved(nameKey(name)) || nameKey(name) == firstOwner:
		return fault.New(fault.InvalidInput, "the record uses the name %q for what no person did; choose another", name)
	}
	return nil
}

func isReserved(key string) bool {
	return key == system || key == LocalID || strings.HasSuffix(key, nameKey(localMark))
}

// normalEmail returns an address as it is stored and compared. Only ASCII is folded, since Unicode
// would turn some other letters into it, and so one person's address into another's.
func normalEmail(address string) (string, error) {
	if parsed, err := mail.ParseAddress(address); err != nil || parsed.Address != address || len(address) > maxNameLength {
		return "", fault.New(fault.InvalidInput, "%.80q is not an address such as ada@example.com, of at most %d bytes", address, maxNameLength)
	}
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, address), nil
}

// isNamesake reports whether what a token of nobody's does could be taken for the act of someone else.
func isNamesake(ctx context.Context, tx *store.Tx, row *ent.Token) (bool, error) {
	key := nameKey(row.Name)
	if !isPersonal(row.Role) || isReserved(key) {
		return isPersonal(row.Role), nil
	}
	return tx.User.Query().Where(user.NameKey(key)).Exist(ctx)
}

// markNamesakes is for a person who has just got their name.
func markNamesakes(ctx context.Context, tx *store.Tx, person *ent.User) error {
	rows, err := store.All(ctx, tx, liveTokens(tx.Client, tx.Now).Where(token.UserID(""), token.RoleIn(PersonalRoles()...)))
	for _, row := range rows {
		if !row.Namesake && nameKey(row.Name) == person.NameKey {
			row.Namesake = true
			tx.Wake(row.ID)
		}
	}
	return err
}

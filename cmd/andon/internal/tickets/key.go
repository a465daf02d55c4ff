package tickets

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
)

const maxMadeKeyBytes = 40

// lazily keeps a pattern from slowing the start of other commands.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// ticketURL matches one address, and not the first of a list.
	ticketURL = lazily(`^https?://[^\s,;|]+/(?:issues?|pull|work_items|browse|edit)/([\w-]+)[^\s,;|]*$`)
	// A spreadsheet may write the number 12 as 12.0, or keep it as text with ="12".
	spreadsheetNumber = lazily(`^(?:="(\d+)"|(\d+)[.,]0)$`)
)

// keyOf returns the key in "PROJ-12", "#12" or a ticket's address. It has no #, with which a shell would take it for a comment.
func keyOf(text string) string {
	if match := ticketURL().FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return spreadsheetNumber().ReplaceAllString(strings.TrimPrefix(plaintext.Line(text), "#"), "$1$2")
}

// fold spells alike what differs only in letter case, spacing or how its accents are encoded.
func fold(text string) string { return norm.NFC.String(strings.ToLower(plaintext.Line(text))) }

// keyFromTitle depends on nothing but the title, so a ticket keeps it when rows are added. Where the words
// alone would not tell two titles apart, a digest does.
func keyFromTitle(title string) string {
	title = fold(secret.New(nil).Text(title))
	all := words(title)
	key := strings.Join(all, "-")
	if len(key) <= maxMadeKeyBytes && strings.Join(all, " ") == title {
		return key
	}
	digest := sha256.Sum256([]byte(title))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", strings.TrimSuffix(plaintext.Head(key, maxMadeKeyBytes), "-"), digest[:3]), "-")
}

// sameTitle passes over secrets, which the server has masked in the title that it holds. One that has been erased may have been any.
func sameTitle(title, held string) bool {
	before, _, masked := strings.Cut(held, "[secret:")
	return held == domain.Erased || fold(title) == fold(held) || (masked && strings.HasPrefix(fold(title), fold(before)))
}

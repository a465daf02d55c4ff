package document

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// exactBits is the size up to which every reader of JSON keeps a whole number exact.
const exactBits = 53

var (
	// codeLike are the numbers that are spelled like a telephone number, a hash or an address.
	codeLike     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\+[\d_]+|\d+[eE]\d+|[-+]?0[xXoObB].*)$`) })
	grouped      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d{1,3}(_\d{3})+(\.[\d_]+)?$`) })
	trailingZero = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+\.\d*0$`) })
	keyWord      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`) })
)

// Nothing but its key tells the version 1.10 from the price 1.10, or the offset +2 from a dialling code.
var (
	labelWords = strings.Fields(`version ver release revision rev tag branch build id code sku ref section chapter clause
		python node go ruby php java`)
	quantityWords = strings.Fields(`amount price cost total balance count quantity size limit min max minimum maximum multiple
		delta change offset score token byte`)
)

// refuseNumberInDoubt records a fault if a plain number in data is more likely text, whose spelling would be lost.
func (v *Value) refuseNumberInDoubt() {
	text, field := v.node.Value, v
	for field.inList {
		field = field.parent
	}
	inJSON := field.keyNode != nil && isJSONKey(field.parent.node, field.keyNode) && jsonNumber().MatchString(text)
	number, ok := spellNumber(text)
	if v.doc.doubts == nil || !isPlain(v.node) || inJSON || !ok {
		return
	}
	whole, isWhole := new(big.Int).SetString(text, 0)
	respelled := codeLike().MatchString(text) || strings.Contains(text, "_") && !grouped().MatchString(text)
	switch isLabel, isQuantity := meaningOf(field.key); {
	case isQuantity:
	case respelled || isLabel && trailingZero().MatchString(text):
		exact, _ := parseNumber(number) // It was spelled above.
		v.Faultf("YAML reads %.60s as the number %.60s; put it in quotes if it is text, or else write the number plainly", text, exact)
	case isWhole && whole.BitLen() > exactBits && field.key != "const" && field.key != "enum": // A schema compares these exactly.
		v.Faultf(`YAML reads %.60s as a number, which from 2^53 on many programs would round; put it in quotes if it is text, or else write "!!int" before it`, text)
	}
}

// meaningOf reads a key such as "apiVersion" or "max_items". Its last word says most.
func meaningOf(key string) (isLabel, isQuantity bool) {
	const longest = 64
	words := keyWord().FindAllString(key[max(0, len(key)-longest):], -1)
	among := func(list []string) func(string) bool {
		return func(word string) bool { return slices.Contains(list, strings.TrimSuffix(strings.ToLower(word), "s")) }
	}
	isLabel = len(words) > 0 && among(labelWords)(words[len(words)-1])
	return isLabel, !isLabel && slices.ContainsFunc(words, among(quantityWords))
}

package domain

import (
	"regexp"
	"strings"
	"sync"
)

// comparedBytes bounds how much of a message is compared.
const comparedBytes = 8 << 10

// Essence returns what is left of a failure without what differs between two that have one cause.
// The names are those of its card, which a message may quote.
func (f Failure) Essence(names ...string) string {
	summary := Summary(f.Message)
	switch {
	case Classify(f.Code, Circumstances{}) == ClassWorker:
		return CodeNoWorker
	case f.Code == CodeTimeout, f.Code == CodeSilent:
		return f.Code // The words only say how far each had come.
	case f.Code == CodeProviderFailed:
		summary, _, _ = strings.Cut(strings.TrimSpace(summary), "\n")
	}
	summary = strings.ToLower(summary[:min(len(summary), comparedBytes)])
	for _, name := range names {
		summary = withoutName(summary, strings.ToLower(strings.TrimSpace(name)))
	}
	return f.Code + " " + plainWords(summary)
}

// withoutName removes a name wherever it is not part of a longer word.
func withoutName(message, name string) string {
	if name == "" || !strings.Contains(message, name) {
		return message
	}
	whole, err := regexp.Compile(`(^|[^\pL\pN])` + regexp.QuoteMeta(name) + `($|[^\pL\pN])`)
	if err != nil {
		return message // It is not text.
	}
	return whole.ReplaceAllString(message, "$1 $2")
}

// plainWords keeps a text's words and status codes, without its identifiers, paths, times and other numbers.
func plainWords(text string) string {
	p := patterns()
	var statuses []string
	for _, found := range p.status.FindAllStringSubmatch(text, -1) {
		statuses = append(statuses, found[1])
	}
	return strings.Join(append(p.word.FindAllString(p.particular.ReplaceAllString(text, " "), -1), statuses...), " ")
}

type messagePatterns struct{ status, particular, word *regexp.Regexp }

var patterns = sync.OnceValue(func() messagePatterns {
	return messagePatterns{
		status: regexp.MustCompile(`\b(?:status|code|exit|error|http)\W{1,3}(\d{1,3})\b`),
		particular: regexp.MustCompile(strings.Join([]string{
			`\b(?:request|trace|session|correlation)[-_ ]?id\W+[\w-]+`,
			`\b(?:req|msg)_\w+`,
			`[\w.~:@%+=?&-]*[/\\][^\s"',)]*`, // a path or an address
			`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,
			`[\w-]*\d[\w-]*`,
			`\b(?:[ap]m|utc|gmt|today|tomorrow|(?:milli)?seconds?|minutes?|hours?|days?)\b`,
			`\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b`,
			`\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\b`,
		}, "|")),
		word: regexp.MustCompile(`\pL+`),
	}
})

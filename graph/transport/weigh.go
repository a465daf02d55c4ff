package transport

// What a request takes once it is parsed, and while it is being parsed.
const (
	copiesOfText = 3
	// tokenBytes is for each value of its JSON, and each word or sign that could be in its query.
	tokenBytes = 200
	// maxTokensInText is the usual limit on a query's length. Past it, text is only text.
	maxTokensInText = 50_000
)

// weigh estimates the memory that a request needs, without parsing it.
func weigh(request []byte) int {
	values, tokens, inWord := 0, 0, false
	eachOutsideStrings(request, func(c byte) bool {
		if c == ',' || c == '{' || c == '[' {
			values++
		}
		return true
	})
	for _, c := range request {
		letter := c == '_' || c > '~' || ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		if c != ' ' && c != '"' && (!letter || !inWord) {
			tokens++
		}
		inWord = letter
	}
	return copiesOfText*len(request) + tokenBytes*max(values, min(tokens, maxTokensInText))
}

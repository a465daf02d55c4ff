package prompt

// A text's weight estimates its tokens, in thirds. No tokenizer is at hand and some servers trim a long
// prompt silently, so the weights err high for most text. None is more than a token for a byte.
const (
	tokenWeight = 3

	wordWeight  = 1
	otherWeight = 2
)

// Tokens estimates how many tokens some texts are.
func Tokens(texts ...string) int {
	total := 0
	for _, text := range texts {
		total += weigh(text)
	}
	return tokensIn(total)
}

func tokensIn(weight int) int { return (weight + tokenWeight - 1) / tokenWeight }

// weigh counts words as cheap. Many tokenizers give each digit a token, and start another wherever
// a letter follows a digit or a capital follows a small letter, as they do all through hashes and IDs.
func weigh(text string) (weight int) {
	var before byte
	for _, b := range []byte(text) {
		switch letter := isSmall(b) || isCapital(b); {
		case isDigit(b), letter && isDigit(before), isCapital(b) && isSmall(before):
			weight += tokenWeight
		case letter, b == ' ':
			weight += wordWeight
		default:
			weight += otherWeight
		}
		before = b
	}
	return weight
}

func isDigit(b byte) bool   { return '0' <= b && b <= '9' }
func isSmall(b byte) bool   { return 'a' <= b && b <= 'z' }
func isCapital(b byte) bool { return 'A' <= b && b <= 'Z' }

package secret

import "strings"

// findURLPasswords finds the password in each scheme://user:password@host.
func findURLPasswords(text string) (found []span) {
	for at := 0; ; {
		next := strings.Index(text[at:], "://")
		if next < 0 {
			return found
		}
		start := at + next + len("://")
		at = runEnd(text, start, func(c byte) bool { return c > ' ' && !strings.ContainsRune(`/?#\"'`, rune(c)) })
		authority := text[start:at]
		at = max(start, at-1) // The colon of the next "://" may be its last byte.
		colon, sign := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
		if colon < 0 || sign < colon {
			continue
		}
		password := authority[colon+1 : sign]
		if password = password[:coverable(password)]; !isPlaceholder(password) {
			found = append(found, span{start + colon + 1, start + colon + 1 + len(password), passwordKind})
		}
	}
}

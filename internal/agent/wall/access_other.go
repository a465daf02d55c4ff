//go:build !unix

package wall

func mayWrite(string) bool { return true }

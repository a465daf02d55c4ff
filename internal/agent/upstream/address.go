package upstream

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"
)

// minCredentialLength tells a credential from a value such as a region, which would match ordinary text.
const minCredentialLength = 8

// IsRemote reports whether a command is the address of a remote server.
func IsRemote(command []string) bool {
	if len(command) == 0 {
		return false
	}
	scheme, _, found := strings.Cut(strings.ToLower(command[0]), "://")
	return found && (scheme == "http" || scheme == "https")
}

// CredentialVariables names the variables of environ from which the remote servers among commands
// take their credentials, and any others that hold one, so that they can be kept from programs.
func CredentialVariables(commands [][]string, environ []string) (names []string) {
	for _, command := range commands {
		if !IsRemote(command) {
			continue
		}
		parsed, _ := parseAddress(Config{Command: command, Environ: environ}) // Start says what is wrong.
		for _, variable := range environ {
			if name, value, _ := strings.Cut(variable, "="); slices.Contains(parsed.variables, name) || holdsAny(value, parsed.credentials) {
				names = append(names, name)
			}
		}
	}
	return names
}

// address is where a remote server is, and what lets us in.
type address struct {
	url    *url.URL
	header http.Header
	// variables are where the header's values came from, and credentials their words that are long enough to be known again.
	variables, credentials []string
}

// parseAddress reads "URL [--bearer-env VARIABLE] [--header-env HEADER=VARIABLE]...". Its errors
// repeat none of those words, since one may be a credential that was put there by mistake.
func parseAddress(config Config) (address, error) {
	const usage = "after a remote server's URL, give only --bearer-env VARIABLE or --header-env HEADER=VARIABLE"
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Usage = func() {}
	bearers, headers := flags.StringArray("bearer-env", nil, ""), flags.StringArray("header-env", nil, "")
	if flags.Parse(config.Command[1:]) != nil || flags.NArg() > 0 {
		return address{}, errors.New(usage)
	}
	parsed, err := url.Parse(config.Command[0])
	switch {
	case err != nil || parsed.Hostname() == "":
		return address{}, errors.New("the remote server's URL is malformed")
	case parsed.User != nil:
		return address{}, errors.New("the remote server's URL has a user or a password, which other programs could read; use --bearer-env or --header-env")
	case parsed.Scheme == "http" && flags.NFlag() > 0 && !isLoopback(parsed.Hostname()):
		return address{}, fmt.Errorf("a credential would travel to %s in the clear; use https", parsed.Host)
	}
	a := address{url: parsed, header: http.Header{}}
	for _, variable := range *bearers {
		if err := a.add(config, "Authorization", "Bearer ", variable); err != nil {
			return address{}, fmt.Errorf("--bearer-env: %w", err)
		}
	}
	for _, pair := range *headers {
		name, variable, _ := strings.Cut(pair, "=")
		if err := a.add(config, name, "", variable); err != nil {
			return address{}, fmt.Errorf("--header-env: %w", err)
		}
	}
	return a, nil
}

func (a *address) add(config Config, header, prefix, variable string) error {
	var value string
	for _, each := range config.Environ {
		if rest, found := strings.CutPrefix(each, variable+"="); found && variable != "" {
			value = strings.TrimSpace(rest)
		}
	}
	switch {
	case !httpguts.ValidHeaderFieldName(header) || a.header.Get(header) != "":
		return errors.New("give each header once, as HEADER=VARIABLE")
	case value == "":
		return errors.New("give the name of a variable that is set in Andon's environment, and not the credential itself")
	case config.withholds(variable + "=" + value):
		return fmt.Errorf("%s is Andon's own, and is given to no MCP server", variable)
	case strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }):
		return fmt.Errorf("%s has a line break or another stray character", variable)
	}
	a.header.Set(header, prefix+value)
	a.variables = append(a.variables, variable)
	// A scheme, such as "Basic", may come first.
	a.credentials = append(a.credentials, slices.DeleteFunc(strings.Fields(value), func(word string) bool { return len(word) < minCredentialLength })...)
	return nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	// In any other spelling, the name would be sent to HTTP_PROXY.
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// hider returns what replaces the credentials in a text, however JSON has escaped their punctuation.
func (a address) hider() func([]byte) []byte {
	if len(a.credentials) == 0 {
		return func(text []byte) []byte { return text }
	}
	var patterns []string
	for _, credential := range a.credentials {
		var pattern strings.Builder
		for _, char := range credential {
			if char >= '0' && char <= '9' || char >= 'A' && char <= 'Z' || char >= 'a' && char <= 'z' {
				pattern.WriteRune(char)
			} else {
				fmt.Fprintf(&pattern, `(?:\\*\x%02x|\\+u00(?i:%02[1]x))`, char)
			}
		}
		patterns = append(patterns, pattern.String())
	}
	anyOne := regexp.MustCompile(strings.Join(patterns, "|"))
	anyOne.Longest()
	return func(text []byte) []byte { return anyOne.ReplaceAllLiteral(text, []byte("[redacted]")) }
}

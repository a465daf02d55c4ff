package webpage

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// BlankURL is where a browser starts. It belongs to no site.
const BlankURL = "about:blank"

// URL is where a web address leads, spelled in one way.
type URL struct {
	// Origin is the scheme and host, with the port unless it is the scheme's default.
	Origin string
	Scheme string
	// Host has no port and no final dot. An IPv6 address is in brackets.
	Host string
	// Path starts with "/" and has no "." or ".." segments. Its percent escapes are kept.
	Path string
}

// defaultPorts lists the schemes whose URLs have an origin.
var defaultPorts = map[string]uint64{"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}

var (
	hostName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+\.)*[\w-]+\.?$`) })
	// A browser takes a host that ends in a number for an IPv4 address, in any base.
	endsInNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)\.?$`) })
)

// ParseURL reads an absolute URL as a browser does. It is an error if the URL has no origin,
// or is spelled so that browsers and other clients could reach different hosts.
func ParseURL(text string) (URL, error) {
	parsed, err := parseURL(strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }))
	if err != nil {
		return URL{}, fmt.Errorf("the URL has no certain origin: %w", err)
	}
	return parsed, nil
}

// OnOrigin reports whether an address is certain to be on one of the origins.
func OnOrigin(address string, origins []string) bool {
	parsed, err := ParseURL(address)
	return err == nil && slices.Contains(origins, parsed.Origin)
}

func parseURL(text string) (URL, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return URL{}, errors.New("it holds a control character")
	}
	text, _, _ = strings.Cut(text, "#")
	text, _, _ = strings.Cut(text, "?")
	scheme, rest, _ := strings.Cut(text, "://")
	scheme = strings.ToLower(scheme)
	defaultPort, ok := defaultPorts[scheme]
	if !ok {
		return URL{}, errors.New("it must start with http://, https://, ws://, wss:// or ftp://")
	}
	authority, file, _ := strings.Cut(rest, "/")
	if strings.Contains(authority, `\`) {
		return URL{}, errors.New("it has a backslash before its path")
	}
	parsed, err := url.Parse(scheme + "://" + authority)
	if err != nil {
		// The cause would repeat the password, if there is one.
		return URL{}, errors.New("its user, host or port is malformed")
	}
	host, err := normalHost(parsed)
	if err != nil {
		return URL{}, err
	}
	origin := scheme + "://" + host
	if parsed.Port() != "" {
		port, err := strconv.ParseUint(parsed.Port(), 10, 16)
		if err != nil {
			return URL{}, errors.New("its port is over 65535")
		}
		if port != defaultPort {
			origin += ":" + strconv.FormatUint(port, 10)
		}
	}
	return URL{Origin: origin, Scheme: scheme, Host: strings.TrimSuffix(host, "."), Path: normalPath(file)}, nil
}

func normalHost(parsed *url.URL) (string, error) {
	host := strings.ToLower(parsed.Hostname())
	address, err := netip.ParseAddr(host)
	switch bracketed := strings.HasPrefix(parsed.Host, "["); {
	case bracketed && err == nil && address.Zone() == "" && !address.Is4In6():
		return "[" + address.String() + "]", nil
	case bracketed:
		return "", errors.New("its host must be a plain IPv6 address, with no zone and no IPv4 address inside")
	case !hostName().MatchString(parsed.Hostname()):
		return "", errors.New(`its host must be ASCII letters, digits, "-" and "_" between dots; write an international name in its xn-- form`)
	case err != nil && endsInNumber().MatchString(host):
		return "", errors.New("an IPv4 address must be four decimal numbers")
	}
	return host, nil
}

// normalPath resolves dot segments, which browsers find behind escapes and backslashes too.
func normalPath(file string) string {
	var kept []string
	segments := strings.Split(strings.ReplaceAll(file, `\`, "/"), "/")
	for i, segment := range segments {
		switch strings.ReplaceAll(strings.ToLower(segment), "%2e", ".") {
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		case ".":
		default:
			kept = append(kept, segment)
			continue
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}

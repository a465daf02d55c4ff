package coder

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Outage says that an agent's provider would not serve it, as it would not for any other card.
type Outage struct {
	// Gist is the same for every run that fails alike, and Detail is the agent's own words.
	Gist, Detail string
	// Until is when a quota resets, if the agent says.
	Until time.Time
}

func (o *Outage) Error() string { return o.Gist + "\n" + o.Detail }

// outages are tried in order, on the error with which an agent gave up. Nothing that its model wrote is read so.
var outages = []struct{ statuses, words, gist string }{
	{`402|429`, `quota|(usage|rate).limit|billing|credits?\b|exhausted`, "%s's quota is spent."},
	{`401|403`, `authentication|unauthorized|api.key|not logged in|(log|sign) in again|refresh token`, "%s's key was refused."},
	{`404|5\d\d`, `overloaded|unavailable|server.error|high demand|at capacity|connect|fetch failed|error sending request|timed out`, "%s cannot reach its model."},
}

// signs matches a status only where it is no part of a count or a path, as in "200,500 tokens" and "messages.401".
const signs = `(?i)[\s:(\[](%s)([^\w.,]|[.,]\D|[.,]?$)|%s`

// failureOf returns an [*Outage] if the agent's message, or the codes that came with it, tell of one.
func (s *Session) failureOf(message, codes string, until time.Time) error {
	for _, outage := range outages {
		if regexp.MustCompile(fmt.Sprintf(signs, outage.statuses, outage.words)).MatchString(codes + " " + message) {
			if until.IsZero() {
				until = resetIn(message, s.config.Now())
			}
			return &Outage{Gist: fmt.Sprintf(outage.gist, s.agent.Title), Detail: message, Until: until}
		}
	}
	return errors.New(message)
}

// resetIn finds when a message says to try again: after a time, or at one on this machine's clock.
func resetIn(message string, now time.Time) time.Time {
	if found := regexp.MustCompile(`(?i)(?:resets?|retry|try again) (?:after|in) ((?:[\d.]+(?:ms|[hms]))+)\b`).FindStringSubmatch(message); found != nil {
		if wait, err := time.ParseDuration(found[1]); err == nil {
			return now.Add(wait)
		}
	}
	found := regexp.MustCompile(`(?i)try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	const dayLayout = "Jan 2, 2006"
	day := found[1] + found[2]
	if day == "" {
		day = now.Format(dayLayout)
	}
	at, err := time.ParseInLocation(dayLayout+" 3:04 PM", day+" "+strings.ToUpper(found[3]), now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute) // The seconds were left out.
}

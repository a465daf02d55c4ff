package coder

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAnOutageIsToldFromTheFailureOfOneTicket(t *testing.T) {
	t.Parallel()
	const key, quota, away = "codex's key was refused.", "codex's quota is spent.", "codex cannot reach its model."
	for message, want := range map[string]Outage{
		"unexpected status 401 Unauthorized: Incorrect API key provided":    {Gist: key},
		"Quota exceeded. Check your plan and billing details.":              {Gist: quota},
		"Rate limit reached for this API key. Please try again in 1m30.5s.": {Gist: quota, Until: now.Add(90500 * time.Millisecond)},
		"You've hit your usage limit. Try again at 3:04 PM.":                {Gist: quota, Until: now.Add(6*time.Hour + 5*time.Minute)},
		"You've hit your usage limit. Try again at Mar 2nd, 2030 8:59 AM.":  {Gist: quota, Until: now.Add(24 * time.Hour)},
		"You've hit your usage limit. Try again at 13:99 PM.":               {Gist: quota},
		"stream disconnected before completion: error sending request":      {Gist: away},
		"unexpected status 503 Service Unavailable":                         {Gist: away},

		"Prompt is too long: 1,250,500 tokens > 1,000,000 maximum":        {},
		"messages.401.content: an image is too large":                     {},
		"The request was flagged as potentially violating a usage policy": {},
	} {
		err := listen(t, "codex").failureOf(message, "", time.Time{})
		require.ErrorContains(t, err, message)
		outage, isOutage := errors.AsType[*Outage](err)
		if require.Equal(t, want.Gist != "", isOutage, message); isOutage {
			want.Detail = message
			require.Equal(t, want, *outage)
		}
	}
}

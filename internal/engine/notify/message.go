package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// These keep each part of a message, once escaped, within a Slack section of 3,000 characters,
// and all of it within an ntfy message of 4,096 bytes.
const (
	summaryWidth, actionWidth           = 500, 300
	burstSummaryWidth, burstActionWidth = 200, 160
	maxGroups, maxGroupActions          = 8, 3
	maxBurstBytes                       = 3500
)

// message is one request's content, in no format yet.
type message struct {
	// notice is the oldest that it tells of, and action that entry's action if it is the only one.
	notice
	action  string
	entries int
	// headline holds no text of a user's but a factory's name, whose letters are restricted.
	headline string
	// parts are plain text, and may quote an agent.
	parts []string
	link  string
}

// compose words one or more notices as one message.
func (s *Service) compose(ctx context.Context, notices []notice) (m message, err error) {
	if notices[0].isEvent() {
		return message{notice: notices[0], link: *s.publicURL.Load()}, nil
	}
	groups, entries := groupsOf(notices)
	m = message{notice: notices[0], entries: entries, headline: headlineOf(groups, entries), link: *s.publicURL.Load() + "/"}
	if entries > 1 {
		if len(groups) == 1 {
			m.link += "?group=" + m.entry.GroupKey
		}
		m.parts, err = s.describeBurst(ctx, groups, entries)
		return m, err
	}
	m.link += "inbox/" + m.entry.ID
	m.entry.Summary = s.summaryOf(m.entry)
	m.parts = []string{plaintext.Clip(m.entry.Summary, summaryWidth)}
	if m.action, err = s.actionOf(ctx, m.entry, actionWidth); m.action != "" {
		m.parts = append(m.parts, labelOf(m.entry)+m.action)
	}
	return m, err
}

// summaryOf masks a summary, which an earlier version stored whole.
func (s *Service) summaryOf(entry *ent.InboxEntry) string { return s.db.Secrets.Text(entry.Summary) }

// groupsOf puts like entries together, oldest first, and counts an entry once though its reminder waits too.
func groupsOf(notices []notice) (groups [][]notice, entries int) {
	seen, places := map[string]bool{}, map[string]int{}
	for _, n := range notices {
		if seen[n.entry.ID] {
			continue
		}
		seen[n.entry.ID] = true
		key := cmp.Or(n.entry.GroupKey, n.entry.ID)
		if _, placed := places[key]; !placed {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], n)
	}
	return groups, len(seen)
}

func headlineOf(groups [][]notice, entries int) string {
	factories, anyNew := map[string]bool{}, false
	for _, n := range slices.Concat(groups...) {
		factories[n.entry.Factory], anyNew = true, anyNew || !n.delivery.Reminder
	}
	where := groups[0][0].entry.Factory
	if len(factories) > 1 {
		where = fmt.Sprintf("%d factories", len(factories))
	}
	switch {
	case entries == 1 && anyNew:
		return where + " needs a person"
	case entries == 1:
		return where + " is still waiting for a person"
	case anyNew:
		return fmt.Sprintf("%d entries in %s need a person", entries, where)
	default:
		return fmt.Sprintf("%d entries in %s are still waiting for a person", entries, where)
	}
}

// describeBurst describes as many groups as fit, and counts the entries of the rest.
func (s *Service) describeBurst(ctx context.Context, groups [][]notice, entries int) (parts []string, _ error) {
	size := 0
	for _, group := range groups[:min(len(groups), maxGroups)] {
		described, err := s.describeGroup(ctx, group)
		if err != nil {
			return nil, err
		}
		if size += len(strings.Join(described, "\n")); size > maxBurstBytes {
			break
		}
		parts, entries = append(parts, described...), entries-len(group)
	}
	if entries > 0 {
		parts = append(parts, fmt.Sprintf("And %d more.", entries))
	}
	return parts, nil
}

// describeGroup gives the summary of a group's oldest entry, and the actions of its first few.
func (s *Service) describeGroup(ctx context.Context, group []notice) ([]string, error) {
	oldest := group[0].entry
	heading := "In " + oldest.Factory
	if len(group) > 1 {
		heading = fmt.Sprintf("%d alike in %s, such as", len(group), oldest.Factory)
	}
	heading += ": " + plaintext.Clip(s.summaryOf(oldest), burstSummaryWidth)

	var actions []string
	for _, n := range group[:min(len(group), maxGroupActions)] {
		action, err := s.actionOf(ctx, n.entry, burstActionWidth)
		if err != nil {
			return nil, err
		}
		if action != "" {
			actions = append(actions, labelOf(n.entry)+action)
		}
	}
	if len(actions) == 0 {
		return []string{heading}, nil
	}
	if rest := len(group) - len(actions); rest > 0 {
		actions = append(actions, fmt.Sprintf("and %d more", rest))
	}
	return []string{heading, strings.Join(actions, "\n")}, nil
}

func labelOf(entry *ent.InboxEntry) string {
	if entry.Kind == domain.InboxDispatch {
		return "In doubt: "
	}
	return "Held: "
}

package work

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/secret"
)

const (
	maxLabels      = 20
	maxLabelLength = 64
	// labelSigns are what a label may have beside letters and digits. JSON escapes none, which package search relies on.
	labelSigns = " -_.:/"
)

// maskedLabels has a label that holds a secret refused, since no label can have a mask's brackets.
func maskedLabels(secrets *secret.Masker, labels []string) []string {
	if len(labels) > maxLabels {
		return labels
	}
	labels = slices.Clone(labels)
	for i, label := range labels {
		labels[i] = secrets.Text(label)
	}
	return labels
}

func (r OrderRequest) labelFaults() []fault.Fault {
	faults := checkLabels("labels", r.Labels)
	for i, item := range r.Items {
		faults = append(faults, checkLabels(fmt.Sprintf("items[%d].labels", i), item.Labels)...)
	}
	return faults
}

func checkLabels(path string, labels []string) (faults []fault.Fault) {
	if len(labels) > maxLabels {
		return []fault.Fault{{Path: path, Message: fmt.Sprintf("has %d labels, and the limit is %d", len(labels), maxLabels)}}
	}
	for i, label := range labels {
		if !isLabel(label) {
			faults = append(faults, fault.Fault{
				Path:    fmt.Sprintf("%s[%d]", path, i),
				Message: fmt.Sprintf("must be 1 to %d letters and digits, with any of %q among them, and hold no secret; write several as a list, as in [urgent, billing]", maxLabelLength, labelSigns),
			})
		}
	}
	return faults
}

func isLabel(label string) bool {
	isWord := func(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.Nd) }
	isOther := func(r rune) bool { return !isWord(r) && !strings.ContainsRune(labelSigns, r) }
	return utf8.RuneCountInString(label) <= maxLabelLength && label == strings.TrimSpace(label) &&
		strings.ContainsFunc(label, isWord) && !strings.ContainsFunc(label, isOther)
}

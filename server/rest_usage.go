package server

import (
	"encoding/json"

	"github.com/andon/andon/internal/engine/budget"
)

// usageBody takes a cost as a number or as a string, since programs have it as either.
type usageBody struct {
	budget.UsageInput
	Cost *decimal `json:"cost"`
}

func (u *usageBody) input() *budget.UsageInput {
	if u == nil {
		return nil
	}
	input := u.UsageInput
	input.Cost = (*string)(u.Cost)
	return &input
}

// decimal is a string's text, or a number's digits as they were sent.
type decimal string

func (d *decimal) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(d))
	}
	return json.Unmarshal(data, (*json.Number)(d))
}

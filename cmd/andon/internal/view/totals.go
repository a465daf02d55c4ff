package view

import (
	"cmp"
	"context"

	"github.com/andon/andon/client"
)

// Total is a policy's total with its factory.
type Total struct {
	Factory string `json:"factory"`
	client.Total
}

// ReadTotals lists the totals of one factory, or of all if the name is empty. The key may be empty too.
func ReadTotals(ctx context.Context, api *client.Client, name, key string) ([]Total, error) {
	factories, err := readFactories(ctx, api, name)
	if err != nil {
		return nil, err
	}
	all := []Total{}
	for _, factory := range factories {
		totals, err := api.Totals(ctx, factory.Name, key)
		if err != nil {
			return nil, err
		}
		for _, total := range totals {
			all = append(all, Total{factory.Name, total})
		}
	}
	return all, nil
}

// Totals lists how much of each total is used.
func Totals(totals []Total) string {
	if len(totals) == 0 {
		return "No policy has totals.\n"
	}
	var p page
	p.linef("TOTAL\tKEY\tUSED\tMAX\tPER\tPOLICY\tFACTORY")
	for _, total := range totals {
		uses := total.Uses
		if len(uses) == 0 {
			uses = []client.TotalUse{{Key: "(any)", Used: "0"}}
		}
		for _, use := range uses {
			p.linef("%s\t%s\t%s\t%s\t%s\t%s\t%s", total.Name, cmp.Or(use.Key, "-"), use.Used, total.Max, total.Per, total.Policy, total.Factory)
		}
	}
	return p.String()
}

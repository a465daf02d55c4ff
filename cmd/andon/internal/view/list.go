package view

import (
	"cmp"
	"strings"

	"github.com/andon/andon/client"
)

// OrderList is a table of orders.
func OrderList(orders []client.OrderLine) string {
	if len(orders) == 0 {
		return "No orders found.\n"
	}
	var p page
	p.linef("ORDER\tFACTORY\tSTATUS\tPROGRESS\tPLACED\tBY\tGOAL\tLABELS")
	for _, o := range orders {
		p.linef("%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s",
			o.ID, o.Factory.Name, o.Status, progress(o.Progress), stamp(o.CreatedAt), o.OrderedBy, title(o.Goal), title(strings.Join(o.Labels, ", ")))
	}
	return p.String()
}

// RunList is a table of runs.
func RunList(runs []client.RunLine) string {
	if len(runs) == 0 {
		return "No runs found.\n"
	}
	var p page
	p.linef("RUN\tFACTORY\tSTATUS\tSTATION\tWORKER\tMADE\tTASK")
	for _, r := range runs {
		p.linef("%s\t%s\t%s\t%s\t%s\t%s\t%s",
			r.ID, r.Factory.Name, r.Status, cmp.Or(r.Station, "-"), cmp.Or(r.Worker, "-"), stamp(r.CreatedAt), title(r.Task))
	}
	return p.String()
}

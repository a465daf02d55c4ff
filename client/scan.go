package client

import (
	"context"
	"iter"
	"time"
)

// ScanAlertFilter narrows alerts. Its zero value matches all.
type ScanAlertFilter struct {
	Factory string `json:"factory,omitzero"`
	// Open picks only open alerts, or only resolved ones.
	Open  *bool     `json:"open,omitzero"`
	Since time.Time `json:"since,omitzero"`
}

// ScanAlerts lists what the scans found, oldest first.
func (c *Client) ScanAlerts(ctx context.Context, filter ScanAlertFilter) iter.Seq2[ScanAlert, error] {
	return pages(func(after string) ([]ScanAlert, pagePlace, error) {
		reply, err := listAlerts(ctx, c.api, filter, after)
		return reply.ScanAlerts.Nodes, reply.ScanAlerts.PageInfo, err
	})
}

// ScanFactory scans a factory now, and returns when the scan is done.
func (c *Client) ScanFactory(ctx context.Context, name string) (Factory, error) {
	reply, err := factoryScan(ctx, c.api, name)
	return reply.FactoryScan.Factory, err
}

package client

import (
	"context"
	"net/url"
)

// AttachInWorkspace is [Client.AttachRun] for a run that was claimed from a queue. It also says
// in which folder the run works, which its policy's rules know as "workspace".
func (c *Client) AttachInWorkspace(ctx context.Context, runID string, claimNumber int, workspace string) (credential string, err error) {
	body := struct {
		ClaimNumber int    `json:"claimNumber"`
		Workspace   string `json:"workspace"`
	}{claimNumber, workspace}
	var reply struct {
		Credential string `json:"credential"`
	}
	err = c.api.post(ctx, "api/v1/agent/runs/"+url.PathEscape(runID)+"/attach", body, &reply)
	return reply.Credential, err
}

package domain

// Topic is one of the feeds.
type Topic string

// The feeds.
const (
	TopicDecisions Topic = "DECISIONS"
	TopicStops     Topic = "STOPS"
	TopicAlerts    Topic = "ALERTS"
	TopicCards     Topic = "CARDS"
	TopicInbox     Topic = "INBOX"
	TopicOrders    Topic = "ORDERS"
	TopicRuns      Topic = "RUNS"
	TopicFactories Topic = "FACTORIES"
)

// Change is what a feed entry reports.
type Change string

// The changes.
const (
	Opened  Change = "OPENED"
	Updated Change = "UPDATED"
	Settled Change = "SETTLED"
)

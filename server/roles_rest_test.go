package server_test

// restRoutes lists who may call each route.
var restRoutes = map[string]string{
	"POST /api/v1/agent/runs":                workers,
	"POST /api/v1/agent/runs/x/attach":       workers,
	"POST /api/v1/agent/attempts":            agents,
	"POST /api/v1/agent/steps":               agents,
	"POST /api/v1/agent/runs/x/complete":     agents,
	"POST /api/v1/agent/permits/x/claim":     agents,
	"POST /api/v1/agent/permits/x/receipt":   agents,
	"GET /api/v1/service/permits":            "SERVICE",
	"POST /api/v1/service/permits/x/receipt": "SERVICE",
	"POST /api/v1/owner/runs/x/approve":      persons,
	"POST /api/v1/owner/runs/x/decline":      persons,
	"POST /api/v1/owner/runs/x/reconcile":    persons,
	"GET /api/v1/owner/runs/x":               persons,
	"POST /api/v1/owner/runs/x/retry":        persons,
	"POST /api/v1/owner/runs/x/clarify":      persons,
	"POST /api/v1/owner/runs/x/revoke":       persons,
	"GET /api/v1/owner/runs/x/evidence":      readers,
	"GET /api/v1/owner/orders/x/evidence":    readers,
	"GET /api/v1/owner/evidence":             readers,
}

package domain

// Role is what a token is for.
type Role string

// The roles.
const (
	RoleOwner    Role = "OWNER"
	RoleOperator Role = "OPERATOR"
	RoleViewer   Role = "VIEWER"
	RoleIntake   Role = "INTAKE"
	RoleWorker   Role = "WORKER"
	RoleService  Role = "SERVICE"
)

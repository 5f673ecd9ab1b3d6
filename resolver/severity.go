package resolver

// Severity ranks a finding about a cluster or a catalog.
type Severity string

// The severities, gravest first.
const (
	SeverityError   Severity = "error"   // something fails, or will
	SeverityWarning Severity = "warning" // something needs attention
	SeverityNote    Severity = "note"    // something is worth knowing
)

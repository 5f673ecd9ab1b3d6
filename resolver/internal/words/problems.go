package words

import (
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Problem gives a problem's reason, and its message in one line of at most 256 bytes.
func Problem(p cause.Problem) (reason.Reason, string) {
	why, message := problem(p)
	return why, oneLine(message)
}

func problem(p cause.Problem) (reason.Reason, string) {
	var names []string
	for _, in := range p.Installs {
		names = append(names, in.Bundle.Name())
	}
	unmet := func(why string) string {
		return requires(cause.Located{Bundle: p.Installs[0].Bundle}, p.Requirement) + why
	}
	switch p.Kind {
	case cause.PartlyParsed:
		return reason.InvalidInstall, "installed CSV " + names[0] + " was understood only in part: " + p.Err.Error()
	case cause.Circle:
		return reason.InvalidInstall, "installed CSVs " + text.List(names, "and", 3) + " replace one another in a circle, so all of them stay; delete all but one"
	case cause.Clashing:
		return reason.Conflict, names[0] + " and " + names[1] + " are both installed, but " + onlyOne(p.Claim) + "; remove one of them"
	case cause.NoProvider:
		return reason.MissingDependency, unmet(", which nothing provides" + authorSays(p.Requirement))
	case cause.ExcludedProvider:
		return reason.MissingDependency, unmet(", which is provided only by versions that it rules out" + authorSays(p.Requirement))
	case cause.BlockedProvider:
		return reason.MissingDependency, unmet(", and no provider can be installed beside the other operators" + authorSays(p.Requirement))
	case cause.AwaitedProvider:
		return reason.AwaitingCatalog, unmet("; no provider is chosen until catalog " + p.Catalog.ID.String() + " is available")
	case cause.Unexamined:
		return reason.Undecided, "the time allowed ran out before the requirements of installed CSV " + names[0] +
			" were decided, so it stays, as does whatever may meet them; allow a larger budget"
	default:
		return reason.TooLarge, p.Err.Error() + "; the rule asks for " + p.Requirement.String()
	}
}

package words

import (
	"cmp"
	"strconv"

	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/intake"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// Message gives a verdict in one line of at most 256 bytes. Awaiting are the catalogs that make it provisional.
func Message(v *cause.Verdict, awaiting []*intake.Catalog) string {
	var message string
	switch why := rows[v.Reason()].why; {
	case v.Taken != nil && v.Install == nil:
		message = "install " + v.Taken.Bundle.Name() + " from channel " + v.Taken.Channel.Name() + " of " + v.Catalog.Namespace + "/" + v.Catalog.Name
	case v.Taken != nil:
		message = "upgrade " + v.Install.Bundle.Name() + " to " + v.Taken.Bundle.Name() +
			" from channel " + v.Taken.Channel.Name() + " of " + v.Catalog.Namespace + "/" + v.Catalog.Name
	case why == nil:
		message = v.Install.Bundle.Name() + " is the head of channel " + v.Headed().Name() + " of " + v.Catalog.Namespace + "/" + v.Catalog.Name
	default:
		message = refusal(v) + why(v)
	}
	if v.PassedOver() != nil {
		message += "; " + v.PassedOver().Name() + " is passed over"
	}
	if awaiting != nil && v.Reason() != reason.MissingDependency {
		message += "; provisional without " + catalogs(IDs(awaiting), "and")
	}
	return oneLine(message)
}

// refusal opens the message of a verdict that has a reason.
func refusal(v *cause.Verdict) string {
	if v.Install != nil {
		return "cannot upgrade " + text.Bundle(v.Install.Bundle) + ": "
	}
	return "cannot install " + cmp.Or(v.Package, "anything") + ": "
}

func awaitingCatalog(v *cause.Verdict) string {
	doubt := v.Cause.Doubt
	var message string
	if len(doubt.Chain) > 0 {
		last := doubt.Chain[len(doubt.Chain)-1]
		message = requires(last.Requirer, last.Requirement) + ", and "
	}
	id := doubt.Catalog.ID.String()
	switch {
	case doubt.Reserver != nil:
		return message + claim(doubt.Claim) + " is kept for subscription " + strconv.Quote(doubt.Reserver.Name) + " until catalog " + id + " is available"
	case doubt.Catalog.Loading():
		return message + "catalog " + id + ", which may provide it, is still loading"
	default:
		return message + "catalog " + id + ", which may provide it, is unavailable; restore or remove that catalog"
	}
}

func undecided(*cause.Verdict) string {
	return "the time allowed ran out before its requirements, or those entangled with it, were decided; allow a larger budget"
}

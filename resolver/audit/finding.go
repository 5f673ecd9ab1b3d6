package audit

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// Code says what kind of finding one is. More may be added.
type Code string

// The codes. The last two arise only since an older catalog.
const (
	CodeInvalid               Code = "Invalid"               // one of the snapshot's problems
	CodeStranded              Code = "Stranded"              // users do not end UpToDate
	CodeUninstallable         Code = "Uninstallable"         // a subscription with that startingCSV is Blocked
	CodeDropsInstallMode      Code = "DropsInstallMode"      // an upgrade on the users' way loses an install mode
	CodeDropsAPIVersion       Code = "DropsAPIVersion"       // one loses a version of a kind that it keeps
	CodeRewritten             Code = "Rewritten"             // a bundle's name stands for another image or other properties
	CodeDefaultChannelChanged Code = "DefaultChannelChanged" // a package has another default channel
)

// ReasonEndlessUpgrades is that of users who are stranded because their upgrades go round in a circle.
const ReasonEndlessUpgrades resolver.Reason = "EndlessUpgrades"

// Finding is one thing that is wrong, for all the users of a channel whom it
// affects alike. No user is in two findings of one code. Codes are stable across
// releases; the text is not.
type Finding struct {
	Code     Code
	Severity resolver.Severity
	Package  string
	// Channel is "" for a finding about a package, or about bundles as such.
	Channel string
	// Bundles names the users or bundles concerned, lowest version first.
	Bundles []string
	// Reason is that of the verdict behind CodeStranded or CodeUninstallable, or ReasonEndlessUpgrades.
	Reason resolver.Reason
	// Position is where the catalog declares the channel, else the last of Bundles, else the package.
	Position catalog.Position
	// Message says which versions are affected, and why. Next says what to do. Each is one line.
	Message string
	Next    string
	// Edit, if Next proposes one for stranded users, has the entries to put in the
	// channel, in place of any of the same names. What the catalog then lacks comes from
	// the older one: a bundle, or the whole package. An audit of the edited catalog has
	// shown that it frees these users, and leaves no other stranded or uninstallable.
	// Only the operator's authors know whether a new upgrade is safe.
	Edit []catalog.EntrySpec
}

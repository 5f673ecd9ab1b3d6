// Package words is the last phase. It turns a cause into a one-line message, into
// facts, and those into a long form. It sees nothing of how the cause was found.
package words

import (
	"github.com/bulkhead/bulkhead/resolver/internal/cause"
	"github.com/bulkhead/bulkhead/resolver/internal/reason"
)

// row is all that is said of one reason.
type row struct {
	// why completes "cannot install x: ", and says what to do if that is short.
	why func(*cause.Verdict) string
	// next closes the long form, if there is no remedy. Nil leaves it at why.
	next      func([]Fact) string
	transient bool
}

var rows = map[reason.Reason]row{
	reason.InvalidSubscription: {why: invalidSubscription, next: always("correct the subscription")},
	reason.CatalogNotFound:     {why: catalogNotFound},
	reason.CatalogUnavailable:  {why: catalogUnavailable, next: adviseOnFacts, transient: true},
	reason.PackageNotFound:     {why: packageNotFound},
	reason.ChannelNotFound:     {why: channelNotFound},
	reason.UnownedInstall:      {why: unownedInstall},
	reason.BundleNotFound:      {why: bundleNotFound},
	reason.ChannelInvalid:      {why: channelInvalid},
	reason.UpgradeInProgress:   {why: upgradeInProgress, transient: true},
	reason.NoUpgradePath:       {why: noUpgradePath},
	reason.NotUpgradeable: {why: notUpgradeable, transient: true,
		next: always("wait until the operator reports Upgradeable, or override that in its OperatorCondition")},
	reason.OutOfRange: {why: outOfRange},
	reason.Ineligible: {why: ineligible, next: adviseOnFacts},
	reason.Undecided: {why: undecided, transient: true,
		next: always("choose a startingCSV or a channel with fewer alternatives, tell the catalog's maintainers, or allow a larger budget")},
	reason.AwaitingCatalog:   {why: awaitingCatalog, next: adviseOnFacts, transient: true},
	reason.MissingDependency: {why: missingDependency, next: adviseOnFacts},
	reason.Conflict:          {why: conflict, next: adviseOnFacts},

	"": {next: adviseOnFacts}, // it passes a bundle over, or is provisional
}

// Transient reports whether a reason can pass by itself.
func Transient(r reason.Reason) bool { return rows[r].transient }

func always(advice string) func([]Fact) string { return func([]Fact) string { return advice } }

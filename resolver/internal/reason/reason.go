// Package reason names the reasons, for the phases that detect and word them.
// Package resolver documents them.
package reason

// Reason says why a subscription is held or blocked, or what a problem is.
type Reason string

// The reasons.
const (
	InvalidSubscription Reason = "InvalidSubscription"
	CatalogNotFound     Reason = "CatalogNotFound"
	CatalogUnavailable  Reason = "CatalogUnavailable"
	PackageNotFound     Reason = "PackageNotFound"
	ChannelNotFound     Reason = "ChannelNotFound"
	UnownedInstall      Reason = "UnownedInstall"
	BundleNotFound      Reason = "BundleNotFound"
	ChannelInvalid      Reason = "ChannelInvalid"
	UpgradeInProgress   Reason = "UpgradeInProgress"
	NoUpgradePath       Reason = "NoUpgradePath"
	NotUpgradeable      Reason = "NotUpgradeable"
	OutOfRange          Reason = "OutOfRange"
	Ineligible          Reason = "Ineligible"
	Undecided           Reason = "Undecided"
	AwaitingCatalog     Reason = "AwaitingCatalog"
	MissingDependency   Reason = "MissingDependency"
	Conflict            Reason = "Conflict"
	InvalidInstall      Reason = "InvalidInstall"
	TooLarge            Reason = "TooLarge"
)

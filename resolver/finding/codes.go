package finding

// Code says what a Finding is. A verdict's [resolver.Reason] is one too. More may be added.
type Code string

// What reading the input has shown.
const (
	UnreadableObject Code = "UnreadableObject" // an object cannot be decoded
	NotRead          Code = "NotRead"          // something that may bear on operators was not read
	PassedOver       Code = "PassedOver"       // a folder has files about other things
	Redefined        Code = "Redefined"        // one object has two definitions that differ
	NotChecked       Code = "NotChecked"       // some optional input is lacking
)

// What stock OLM will fail on.
const (
	TooManyOperatorGroups  Code = "TooManyOperatorGroups"  // the namespace has several
	NoOperatorGroup        Code = "NoOperatorGroup"        // it has none
	UnsupportedInstallMode Code = "UnsupportedInstallMode" // a bundle cannot watch what the group targets
	APIOwnedElsewhere      Code = "APIOwnedElsewhere"      // an overlapping group provides one of its APIs
	StoredVersionDropped   Code = "StoredVersionDropped"   // it lacks a version in which objects are stored
	ServiceAccountMissing  Code = "ServiceAccountMissing"  // the group's service account does not exist
	SelectorChanged        Code = "SelectorChanged"        // an upgrade changes a Deployment's selector, which is immutable
	KubeVersion            Code = "KubeVersion"            // its minKubeVersion is too high, or malformed
	RefusedByOLM           Code = "RefusedByOLM"           // we have an answer, but OLM has none for the namespace
)

// What OLM has recorded in the objects.
const (
	CSVFailed        Code = "CSVFailed"        // a CSV has failed
	CSVPending       Code = "CSVPending"       // its requirements are not met
	CSVInstalling    Code = "CSVInstalling"    // it is in another phase short of Succeeded
	CSVMissing       Code = "CSVMissing"       // status.installedCSV names one that is absent
	PlanFailed       Code = "PlanFailed"       // the InstallPlan has failed
	UnpackFailed     Code = "UnpackFailed"     // a bundle's image could not be unpacked
	ResolutionFailed Code = "ResolutionFailed" // OLM could not resolve the namespace
	AwaitingApproval Code = "AwaitingApproval" // the InstallPlan waits for a user
	CatalogUnhealthy Code = "CatalogUnhealthy" // the CatalogSource's status reports a fault
)

// Advice.
const (
	BlocksClusterUpgrade Code = "BlocksClusterUpgrade" // olm.maxOpenShiftVersion is below the next version
	MixedApproval        Code = "MixedApproval"        // it is Automatic, beside a Manual subscription
	LeavesDefaultChannel Code = "LeavesDefaultChannel" // it names no channel, and its way leaves the default one
	StartingCSVIsNoPin   Code = "StartingCSVIsNoPin"   // its startingCSV does not hold it to that version
	DiffersFromOLM       Code = "DiffersFromOLM"       // stock OLM would give a proposed subscription another bundle
	NewerChannel         Code = "NewerChannel"         // the default channel goes further
)

// What a catalog does to its users.
const (
	Invalid               Code = "Invalid"               // one of the snapshot's problems
	Stranded              Code = "Stranded"              // users do not end UpToDate
	Uninstallable         Code = "Uninstallable"         // a subscription with that startingCSV is Blocked
	DropsInstallMode      Code = "DropsInstallMode"      // an upgrade on the users' way loses an install mode
	DropsAPIVersion       Code = "DropsAPIVersion"       // one loses a version of a kind that it keeps
	Rewritten             Code = "Rewritten"             // a bundle's name stands for another image or other properties
	ClosedChannel         Code = "ClosedChannel"         // the head of no older channel can enter a new one
	DefaultChannelChanged Code = "DefaultChannelChanged" // a package has another default channel
)

// What stops a route.
const (
	StepFails       Code = "StepFails"       // a bundle would be installed, and fail
	EndlessUpgrades Code = "EndlessUpgrades" // upgrades go round in a circle
)

// What is wrong with a mirror, or with oc-mirror's configuration.
const (
	DefaultChannelDropped Code = "DefaultChannelDropped" // the default channel is left out, and no other is named
	InvalidRange          Code = "InvalidRange"          // oc-mirror refuses a range, or it matches nothing
	AmbiguousVersion      Code = "AmbiguousVersion"      // equal bounds match several bundles
	RefusedByOCMirror     Code = "RefusedByOCMirror"     // oc-mirror fails on a field, a channel or an image
	TaggedImage           Code = "TaggedImage"           // an image has no digest
	MalformedImage        Code = "MalformedImage"        // an image's reference does not parse
	NotMirrored           Code = "NotMirrored"           // something that is needed would be left out
)

// What OLM v1 will refuse, or has recorded.
const (
	UnsupportedBundle Code = "UnsupportedBundle" // the bundle has what OLM v1 cannot install
	UnsafeCRDChange   Code = "UnsafeCRDChange"   // an upgrade changes a CRD in a way that it refuses
	ExtensionFailed   Code = "ExtensionFailed"   // the ClusterExtension's status reports a failure
)

// What stands between a Subscription and OLM v1.
const (
	RequiredOnV0   Code = "RequiredOnV0"   // another installed bundle requires it
	InstalledTwice Code = "InstalledTwice" // several namespaces have it
	WidensScope    Code = "WidensScope"    // its OperatorGroup targets less than the whole cluster
	DiffersOnV1    Code = "DiffersOnV1"    // the two OLMs end on different bundles
	NotCarriedOver Code = "NotCarriedOver" // it has settings for which OLM v1 has no place
)

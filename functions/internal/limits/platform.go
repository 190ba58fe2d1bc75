package limits

// What a script keeps, for rolling back to.
const (
	KeptVersions    = 100
	KeptUploads     = 11 // of those, how many may differ in code or assets
	KeptDeployments = 50

	MessageBytes = 1000 // as on Cloudflare; a history of them fits one record
	TagBytes     = 100
)

// Cron triggers.
const (
	Crons     = 100 // of one script
	CronBytes = 512 // every minute of an hour can be listed
)

// Static assets, as on Cloudflare.
const (
	AssetFiles       = 100_000
	AssetBytes       = 25 << 20
	AssetPathBytes   = 1024
	ManifestBytes    = 8 << 20 // the paths of all files
	RuleFileBytes    = 1 << 20 // _headers or _redirects
	RuleLineBytes    = 2000
	HeaderRules      = 100
	StaticRedirects  = 2000
	DynamicRedirects = 100
	WorkerFirstRules = 100
)

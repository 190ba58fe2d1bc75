package s3api

func versionRows() []operation { return nil }

package s3api

func browserRows() []operation { return nil }

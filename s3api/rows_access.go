package s3api

func accessRows() []operation { return nil }

package s3api

func settingRows() []operation { return nil }

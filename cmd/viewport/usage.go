package main

func (p *parts) startUsage() error { return nil }

package main

func (p *parts) startArch() error { return nil }

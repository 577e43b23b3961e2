#!/usr/bin/env bats

load ../helpers

@test "prose is wrapped between words to fit a narrow terminal" {
	run -0 script -qec 'stty cols 50; rdmacost iommu --cap d2078c106f0466 --ecap f020de' /dev/null </dev/null
	contains "${output//$'\r'/}" 'walks not coherent: The CPU must flush its cache'
	same "$(tr -d '\r' <<<"$output" | grep '^\* ' | awk 'length > 50')" ""
}

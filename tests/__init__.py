"""Tests of both packages. Those under live/ need R or tigramite."""

"""The buffer lab: observations fill a buffer, processing frees it, and a forecast watches."""

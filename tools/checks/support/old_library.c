/* Stands for a release that is older than any binding accepts. */
int graft_version(int* major, int* minor, int* patch) {
  *major = 0;
  *minor = 9;
  if (patch) *patch = 0;
  return 0;
}

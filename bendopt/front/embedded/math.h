// A stand-in for the host views: glibc's own header takes longer to parse than all the rest.
double sqrt(double), exp(double), log(double), log2(double), log10(double), sin(double);
double cos(double), tan(double), asin(double), acos(double), atan(double), sinh(double);
double cosh(double), tanh(double), floor(double), ceil(double), trunc(double), fabs(double);
double atan2(double, double), pow(double, double), fmod(double, double);

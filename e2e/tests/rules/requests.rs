//! CertificateRequests and CertificateSigningRequests.

//! `who-can` beside kube-apiserver's own authorizer.

strata_test(RoundTripTest LINKS strata::onnx strata::runs strata::made-up)
strata_test(ImportTest LINKS strata::onnx strata::network)

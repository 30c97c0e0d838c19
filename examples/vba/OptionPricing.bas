Attribute VB_Name = "OptionPricing"
' Prices a European call by Monte Carlo, for each strike in a worksheet's column. UNTESTED: it has never been run.
' Import Graft.bas too, and copy the folders win-x86 and win-x64 beside the workbook.
'
'   B1:B4 hold the spot price, the interest rate, the volatility and the years; D2:D11 the strikes.
'   The prices go to E2:E11.
Option Explicit

Public Sub PriceCalls()
    Const PATHS As Long = 1000000
    Const STEPS As Long = 252
    Dim gpu As LongPtr, walk As LongPtr, average As LongPtr, final As LongPtr
    Dim rate As Double, volatility As Double, years As Double
    On Error GoTo Finish

    rate = Range("B2").Value2
    volatility = Range("B3").Value2
    years = Range("B4").Value2
    GraftLoad ThisWorkbook.Path
    gpu = GraftContextCreate(GRAFT_DEVICE_AUTO)

    final = GraftArrayCreate(gpu, GRAFT_F64, PATHS)
    walk = GraftFormulaCreate(gpu, "let x = 0.0" & vbLf & _
        "for t in 0..steps { x = x + drift + shock * normal(1, p, t) }" & vbLf & _
        "final[p] = spot * exp(x)")
    GraftFormulaSetArray walk, "final", final
    GraftFormulaSetInteger walk, "steps", STEPS
    GraftFormulaSetNumber walk, "spot", Range("B1").Value2
    GraftFormulaSetNumber walk, "drift", (rate - volatility ^ 2 / 2) * years / STEPS
    GraftFormulaSetNumber walk, "shock", volatility * Sqr(years / STEPS)
    GraftFormulaRun walk

    ' The column of strikes broadcasts against the row of paths.
    average = GraftFormulaCreate(gpu, "mean(discount * max(final - strikes, 0), axis=1)")
    GraftFormulaSetNumber average, "discount", Exp(-rate * years)
    GraftWrite GraftFormulaApply(average, Array(final, GraftUpload(gpu, Range("D2:D11")))), Range("E2")

Finish:
    If Err.Number <> 0 Then MsgBox Err.Description, vbExclamation, "Graft"
    If gpu <> 0 Then GraftContextClose gpu ' This frees every array and formula above.
End Sub

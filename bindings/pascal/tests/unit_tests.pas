// Runs with Free Pascal's floating-point traps on, as Delphi programs do.
program UnitTests;

{$MODE DELPHI}{$RANGECHECKS ON}

uses
  SysUtils, Math, Graft;

procedure Check(Holds: Boolean; const What: string);
begin
  if Holds then Exit;
  WriteLn('FAILED: ', What);
  ExitCode := 1;
end;

function Vector(const Gpu: IGraftContext; const Values: array of Double): IGraftArray;
begin
  Result := Gpu.CreateArray(GRAFT_F64, [Length(Values)]);
  Result.Upload(@Values[0], SizeOf(Values), []);
end;

procedure ViewsAndOutputs(const Gpu: IGraftContext);
var
  Columns, Bytes: IGraftArray;
  Values: array[0..5] of Byte;
begin
  Columns := Vector(Gpu, [1, 2, 3, 4, 5, 300]).Reshape([2, -1]).Permute([1, 0]);
  Check((Length(Columns.Shape) = 2) and (Columns.Shape[0] = 3) and (Columns.Strides[1] = 24), 'a view''s layout');
  Bytes := Gpu.CreateArray(GRAFT_U8, [3, 2]);
  Check(Columns.Convert(GRAFT_U8, Bytes) = Bytes, 'a routine returns its output');
  Bytes.Download(@Values, SizeOf(Values), []);
  Check((Values[1] = 4) and (Values[5] = 255), 'converted values');
end;

procedure NumbersAndFences(const Gpu: IGraftContext);
var
  Formula: IGraftFormula;
begin
  Formula := Gpu.CreateFormula('total = sum(x * gain); far = x + big');
  Check(Formula.Inputs = 'x gain big', 'a formula''s inputs');
  Formula.SetArray('x', Vector(Gpu, [1, 2]));
  Formula.SetNumber('gain', 0.5);
  Formula.SetInteger('big', Int64(1) shl 40);
  Formula.Run;
  Check(Gpu.CreateFence.Wait, 'a fence passes');
  Check(Formula.GetArray('total').ToDouble = 1.5, 'a real number is bound');
  Check(Formula.GetArray('far').Select(0, 1).ToDouble = 1099511627778, 'a 64-bit integer is bound');
end;

procedure TrapsNeverFireInside(const Gpu: IGraftContext);
var
  Traps: TFPUExceptionMask;
begin
  Traps := GetExceptionMask;
  Check(not (exZeroDivide in Traps), 'the traps are on');
  Check(IsInfinite(Gpu.CreateFormula('1 / x').Apply([Vector(Gpu, [0])]).ToDouble), 'division by zero');
  Check(IsNan(Gpu.CreateFormula('sqrt(x)').Apply([Vector(Gpu, [-1])]).ToDouble), 'an invalid operation');
  Check(GetExceptionMask = Traps, 'the traps are as they were');
end;

procedure FailuresRaise(const Gpu: IGraftContext);
begin
  try
    Gpu.CreateFormula('max(1, 2, 3)');
    Check(False, 'a wrong formula raises');
  except
    on Error: EGraft do
      Check((Error.Status = GRAFT_ERROR_FORMULA) and (Pos('line 1, column 1', Error.Message) > 0), Error.Message);
  end;
end;

var
  Gpu: IGraftContext;
begin
  Gpu := GraftCreateContext;
  ViewsAndOutputs(Gpu);
  NumbersAndFences(Gpu);
  TrapsNeverFireInside(Gpu);
  FailuresRaise(Gpu);
  Gpu.Trim;
  Check(Gpu.Usage(GRAFT_USAGE_BYTES_IN_USE) = 0, 'the interfaces have freed their arrays');
  if ExitCode = 0 then WriteLn('Pascal on ', GraftDeviceName(Gpu.Device), ': passed');
end.

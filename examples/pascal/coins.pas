// coins PHOTOGRAPH.bmp MASK.bmp: evens out the lighting, and counts the coins.
program Coins;

{$IFDEF FPC}{$MODE DELPHI}{$ENDIF}
{$IFDEF MSWINDOWS}{$APPTYPE CONSOLE}{$ENDIF}

uses
  SysUtils, Classes, Graft;

function Field(Bitmap: TMemoryStream; Offset: Integer): Int64;
begin
  Result := PInteger(PAnsiChar(Bitmap.Memory) + Offset)^;
end;

procedure CountCoins(Bitmap: TMemoryStream);
var
  Gpu: IGraftContext;
  Raw, Flat, Level, Mask: IGraftArray;
  Pixels: Pointer;
  ByteCount, Pitch, Count: Int64;
  Covered: Double;
begin
  if (Bitmap.Size < 54) or (Field(Bitmap, 28) <> 8) or (Field(Bitmap, 10) < 54) then
    raise Exception.Create('The photograph is not an uncompressed 8-bit bitmap');
  Pixels := PAnsiChar(Bitmap.Memory) + Field(Bitmap, 10);
  ByteCount := Bitmap.Size - Field(Bitmap, 10);
  Pitch := (Field(Bitmap, 18) + 3) div 4 * 4;

  Gpu := GraftCreateContext;
  Raw := Gpu.CreateArray(GRAFT_U8, [Field(Bitmap, 22), Field(Bitmap, 18)]);
  Raw.Upload(Pixels, ByteCount, [-Pitch, 1]); // The rows are padded and bottom-up, and Graft takes them so.

  // No coin is as wide as this window, so opening leaves only the table.
  Flat := Gpu.CreateFormula('u8(raw - lighting)').Apply([Raw, Raw.Open(101, 101, [])]);
  Level := Flat.Otsu;
  Mask := Gpu.CreateFormula('u8(255 * (flat > level))').Apply([Flat, Level]).Median(9, 9);
  Mask.LabelBlobs(Count);
  Covered := Gpu.CreateFormula('mean(mask > 0)').Apply([Mask]).ToDouble;
  Mask.Download(Pixels, ByteCount, [-Pitch, 1]);

  WriteLn('Device: ', GraftDeviceName(Gpu.Device));
  WriteLn(Format('Threshold %.0f: %d coins cover %.0f%% of the picture', [Level.ToDouble, Count, 100 * Covered]));
end;

var
  Bitmap: TMemoryStream;
begin
  Bitmap := TMemoryStream.Create;
  try
    if ParamCount <> 2 then raise Exception.Create('Expected PHOTOGRAPH.bmp MASK.bmp');
    Bitmap.LoadFromFile(ParamStr(1));
    CountCoins(Bitmap);
    Bitmap.SaveToFile(ParamStr(2));
  except
    on Error: Exception do
    begin
      WriteLn(ErrOutput, Error.Message);
      ExitCode := 1;
    end;
  end;
  Bitmap.Free;
end.

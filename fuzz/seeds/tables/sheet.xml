<worksheet><dimension ref="A1:C3"/><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c t="str"><f>A1</f><v>Notes</v></c></row>
<row r="2"><c r="A2" t="inlineStr"><is><t>LK-1</t></is></c><c r="B2" t="s"><v>2</v></c><c r="C2" s="1"><v>45000.5</v></c></row>
<row><c t="n"><v>2</v></c><c t="s"><v>2</v></c><c s="2"><v>1.5</v></c><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c t="d"><v>2026-01-01</v></c></row>
</sheetData></worksheet>
<sst uniqueCount="3"><si><t>ID</t></si><si><t>Requirement</t></si><si><r><t>The door must_x000D_ latch.</t></r></si></sst>

-- Null unless an id is that of a part of a table of facts: the rows of one source, or those that did not fit. Then it is
-- the id of the table's own document. The index `documents_by_table` has the same expression.
create or replace function ledger_data.table_of(p_document_id text) returns text
language sql immutable as $$
    select substring(p_document_id, '^(.*)#(?:source|part)=[^#]*$')
$$;

import { Button, Menu, NativeSelect, Stack, Text } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import { findMember, getDefaultValue, getKind, type Schema, type Settings } from '../../workspace/settings/schema.ts';
import { IconButton } from '../components/IconButton.tsx';
import classes from './settings.module.css';
import { type FieldProps, ValueField } from './ValueField.tsx';

const getTitle = (member: Schema) => member.title ?? getKind(member);

/** The settings of an object, except those that identify it and matrices, which come from files. */
export function Fields({ schema, value, onChange }: Omit<FieldProps<Settings>, 'name'>) {
  const settings = Object.entries(schema.properties ?? {}).filter(
    ([name, setting]) => name !== 'id' && !('const' in setting) && setting.items?.type !== 'array',
  );
  return (
    <Stack gap="sm">
      {settings.map(([name, setting]) => (
        <Field
          key={name}
          name={name}
          schema={setting}
          value={value[name]}
          onChange={(next) => onChange({ ...value, [name]: next })}
        />
      ))}
    </Stack>
  );
}

function Field(props: FieldProps) {
  const { schema, name, value } = props;
  const isList = schema.items?.oneOf ?? schema.items?.properties;
  if (!isList && !schema.oneOf && !schema.properties) return <ValueField {...props} />;
  const Kind = schema.oneOf ? Choice : Fields;
  return (
    <fieldset className={classes.group}>
      <legend>{schema.title ?? name}</legend>
      <Text className={classes.help} mb="xs">
        {schema.description}
      </Text>
      {isList ? <List {...props} value={value as Settings[]} /> : <Kind {...props} value={value as Settings} />}
    </fieldset>
  );
}

/** One of several kinds, such as the learner, and then that kind's own settings. */
function Choice({ schema, name, value, onChange }: FieldProps<Settings>) {
  const members = schema.oneOf ?? [];
  const member = findMember(schema, value) ?? members[0];
  return (
    <Stack gap="sm">
      <NativeSelect
        size="xs"
        aria-label={schema.title ?? name}
        description={member.description}
        inputWrapperOrder={['input', 'description']}
        classNames={{ description: classes.help }}
        data={members.map((each) => ({ value: getKind(each), label: getTitle(each) }))}
        value={getKind(member)}
        onChange={({ currentTarget }) => onChange(getDefaultValue(members[currentTarget.selectedIndex]))}
      />
      <Fields schema={member} value={value} onChange={onChange} />
    </Stack>
  );
}

/** Entries, such as features, that can be added and removed. Each is collapsed under its name. */
function List({ schema, name, value, onChange }: FieldProps<readonly Settings[]>) {
  const entry = schema.items!;
  const addEntry = (member: Schema) => onChange([...value, getDefaultValue(member)]);
  const addButton = (
    <Button
      size="xs"
      variant="light"
      leftSection={<IconPlus size={14} aria-hidden />}
      onClick={entry.oneOf ? undefined : () => addEntry(entry)}
    >
      Add to the {(schema.title ?? name).toLowerCase()}
    </Button>
  );
  return (
    <Stack gap={6}>
      {value.map((settings, index) => {
        const member = findMember(entry, settings) ?? entry;
        const title = entry.oneOf ? getTitle(member) : String(Object.values(settings)[0]) || 'New';
        return (
          <div key={`${index} ${String(settings.kind)}`} className={classes.entry}>
            <details>
              <summary>{title}</summary>
              <Text className={classes.help} mb="xs">
                {member.description}
              </Text>
              <Fields
                schema={member}
                value={settings}
                onChange={(next) => onChange(value.with(index, next as Settings))}
              />
            </details>
            <IconButton
              label={`Remove ${title}`}
              icon={IconTrash}
              className={classes.remove}
              onClick={() => onChange(value.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      {entry.oneOf ? (
        <Menu width="target" floatingStrategy="absolute">
          <Menu.Target>{addButton}</Menu.Target>
          <Menu.Dropdown>
            {entry.oneOf.map((member) => (
              <Menu.Item key={getKind(member)} data-mantine-stop-propagation onClick={() => addEntry(member)}>
                {getTitle(member)}
                <Text span display="block" className={classes.help}>
                  {member.description}
                </Text>
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      ) : (
        addButton
      )}
    </Stack>
  );
}

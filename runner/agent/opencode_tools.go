package agent

import (
	"encoding/json"
)

type opencodeInput struct {
	FilePath   string `json:"filePath"`
	Content    string `json:"content"`
	OldString  string `json:"oldString"`
	NewString  string `json:"newString"`
	PatchText  string `json:"patchText"`
	ReplaceAll bool   `json:"replaceAll"`
}

// inCommonForm spells a write or an edit as Claude Code does, and a patch as Codex does.
func inCommonForm(tool Tool) Tool {
	var in opencodeInput
	DecodeInput(tool.Input, &in)
	return tool.as(toolInput{
		FilePath: in.FilePath, Content: in.Content, OldString: in.OldString, NewString: in.NewString,
		ReplaceAll: in.ReplaceAll, Command: in.PatchText,
	})
}

func describeOpencodeTool(tool *Tool) {
	switch input := tool.Input; {
	case among(tool.Name, "write edit apply_patch"):
		*tool = inCommonForm(*tool)
		kind := ToolKind(tool.Name)
		if tool.Name == "apply_patch" {
			kind = describePatch(tool)
		}
		tool.describe(kind)
		tool.Input = input
	case tool.Name == "bash":
		tool.describe(Shell)
	case tool.Name == "question":
		tool.describe(Question)
	case among(tool.Name, "read glob grep list webfetch websearch todowrite skill invalid"):
		tool.describe(Read)
	default:
		tool.describe(OtherTool)
	}
}

// Preview does not predict the looser matching that OpenCode falls back on.
func (o opencode) Preview(tool Tool) ([]FileEdit, error) {
	if tool.Name == "apply_patch" {
		return codex{}.Preview(inCommonForm(tool))
	}
	return o.defaults.Preview(inCommonForm(tool))
}

// Rewrite replaces whole files.
func (opencode) Rewrite(tool Tool, edits []FileEdit) (json.RawMessage, error) {
	if tool.Name == "apply_patch" {
		patch, err := codex{}.Rewrite(inCommonForm(tool), edits)
		if err != nil {
			return nil, err
		}
		return tool.withMembers(object{"patchText": encode(tool.as(patch).input().Command)})
	}
	if err := checkOneFile(tool, edits); err != nil {
		return nil, err
	}
	if tool.Kind == Write {
		return tool.withMembers(object{"content": encode(string(edits[0].After))})
	}
	return tool.withMembers(object{"oldString": encode(plainText(edits[0].Before)), "newString": encode(plainText(edits[0].After))})
}
